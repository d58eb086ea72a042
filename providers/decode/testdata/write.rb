# Prints a line for each value: its name, and its bytes in base64.
%w[active_support active_support/cache active_support/time bigdecimal date set zlib].each { |name| require name }

def write(name, value) = puts("#{name} #{[value].pack('m0')}")

class User
  def initialize
    @name, @plan, @boss = "Zoë", :pro, self
  end
end
Point = Struct.new(:x, :y)

shared, noon = "twice", Time.utc(2024, 5, 1, 12, 0, Rational(123456789, 10**9))
write "user", Marshal.dump(User.new)
write "numbers", Marshal.dump([0, 122, 123, -124, -257, 2**29, -2**70, 0.1, 100.0, BigDecimal("12.5"), BigDecimal("-0.001"), nil, true])
write "library", Marshal.dump([noon, noon.getlocal("+02:00"), noon.in_time_zone("Tokyo"), Date.new(2024, 5, 1), Set[1], Point.new(1, 2),
                               "Zoë".encode("ISO-8859-1"), Hash.new(0).merge(a: 1), shared, shared])
entry = ActiveSupport::Cache::Entry.new({ text: "na" * 20 }, compress_threshold: 1)
entry.instance_variable_set(:@created_at, 1.5)
write "entry", Marshal.dump(entry)
