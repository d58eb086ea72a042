<?php
// Prints a line for each value: its name, and its bytes in base64.
function write($name, $value) { echo $name, ' ', base64_encode($value), "\n"; }

enum Plan { case Pro; }

class Cart {
    public $id = PHP_INT_MAX;
    protected $items = [['sku' => 'A-1', 'qty' => -2]];
    private $owner = 'Zoë";';
    public $self;
}

session_start();
$cart = new Cart;
$cart->self = $cart;
$n = 7;
$other = (object) ['a' => 1.5];
$values = ['cart' => $cart, 'mixed' => [
    'none' => [], 'plan' => Plan::Pro, 'x' => &$n, 'y' => &$n, 'o' => $other, 'p' => $other, 'again' => Plan::Pro,
    'sparse' => [3 => null, 4 => ''], 'big' => [PHP_INT_MIN, 70000, 1e25, true],
]];
$_SESSION = ['user_id' => 6268, 'o' => $other, 'p' => $other];
write('session', session_encode());
session_destroy();
write('twice', serialize(serialize(['_token' => 'abc'])));
foreach ($values as $name => $value) {
    write($name, serialize($value));
    write("ig$name", igbinary_serialize($value));
}
