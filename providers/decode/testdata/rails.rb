# Prints a line for each cache entry of Rails 7: its name, and its bytes in base64.
%w[active_support active_support/cache active_support/time active_support/hash_with_indifferent_access
   bigdecimal set].each { |name| require name }

noon = Time.utc(2024, 5, 1, 12, 0, 0.5)
values = {
  object: { id: 71, "name" => "Zoë", at: noon.getlocal("+02:00"), zoned: noon.in_time_zone("Tokyo"), day: noon.to_date,
            price: BigDecimal("12.5"), big: -2**70, tags: Set[:a], prefs: ActiveSupport::HashWithIndifferentAccess.new(a: 1) },
  string: "Zoë",
  packed: { text: "na" * 40 }
}
{ "7.0" => [7.0, {}], "7.1" => [7.1, {}], "msgpack" => [7.1, { serializer: :message_pack }] }.each do |label, (format, options)|
  ActiveSupport::Cache.format_version = format
  store = ActiveSupport::Cache::Store.new(compress_threshold: 64, **options)
  values.each do |name, value|
    entry = ActiveSupport::Cache::Entry.new(value, **(name == :object ? { version: "v1", expires_at: 4102444800 } : {}))
    puts "#{label}-#{name} #{[store.send(:serialize_entry, entry)].pack('m0')}"
  end
end
