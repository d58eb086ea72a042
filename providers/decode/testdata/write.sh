#!/bin/sh
# Writes the fixtures again. On Debian it needs default-jdk, php-cli, php-igbinary, ruby-activesupport,
# protobuf-compiler, libprotobuf-dev and python3-{brotli,bson,cbor2,jwt,lz4,msgpack,snappy,tz,zstandard}.
set -e
cd "$(dirname "$0")"
java Write.java >java.txt
/usr/bin/python3 write.py >python.txt
php write.php >php.txt
ruby write.rb >ruby.txt
# RAILS7 is the load path of ActiveSupport 7.1 or later, and of msgpack 1.7.
RUBYLIB=$RAILS7 ruby rails.rb >rails.txt
order='id: 18446744073709551615 customer: "Jürgen" lines {sku: "A-1" qty: -2} lines {sku: "B-7" qty: 1} total: 59.9
  state: PAID at {seconds: 1714564800} flags {key: "gift" value: true} points {value: 7}'
echo "order $(echo "$order" | protoc --encode=shop.Order order.proto | base64 -w0)" >protobuf.txt
