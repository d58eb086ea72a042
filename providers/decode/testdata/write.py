"""Prints a line for each value: its name, and its bytes in base64."""
import base64, collections, datetime as dt, decimal, enum, gzip, os, pickle, uuid, zlib, zoneinfo
import brotli, bson, cbor2, jwt, lz4.block, lz4.frame, msgpack, pytz, snappy, zstandard


def write(name, value):
    print(name, base64.b64encode(value).decode())


class Plan(enum.Enum):
    PRO = "pro"


class User:
    def __init__(self):
        self.name, self.plan, self.boss = "Zoë\n😀", Plan.PRO, self


class Slotted:
    __slots__ = ["x"]


class Command:
    def __reduce__(self):
        return os.system, ("echo no",)


noon, slotted, shared = dt.datetime(2024, 5, 1, 12), Slotted(), [1]
utc = noon.replace(tzinfo=dt.timezone.utc)
slotted.x = 1
profile = {"id": 2**70, "debt": -2**40, "balance": decimal.Decimal("12.50"), "joined": noon, "ratio": 0.1, "on": True,
           "raw": b"\xff\x00", "tags": {"a"}, (1, 2): None, "twice": [shared, shared], "user": User()}
for protocol in range(6):
    write(f"pickle{protocol}", pickle.dumps(profile, protocol))
write("times", pickle.dumps([noon.date(), dt.time(1, 2, 3, 4), utc, noon.replace(tzinfo=zoneinfo.ZoneInfo("Europe/Berlin")),
                             pytz.timezone("Asia/Tokyo").localize(noon), noon.replace(tzinfo=dt.timezone(dt.timedelta(hours=-5))),
                             dt.timedelta(1, 2)]))
write("library", pickle.dumps([collections.OrderedDict(a=1), collections.defaultdict(list, a=[1]), collections.Counter("a"),
                               collections.deque([1]), frozenset([1]), bytearray(b"a"), uuid.UUID(int=1), slotted]))
write("command", pickle.dumps(Command()))
write("chain", base64.b64encode(zlib.compress(pickle.dumps({"a": 1}))))
write("holding", pickle.dumps(zlib.compress(b'{"a":1}')))
write("token", pickle.dumps(jwt.encode({"sub": "4711"}, "not a secret")))
write("cborshort", cbor2.dumps({"a": 1}))
write("cborlong", cbor2.dumps({f"k{i}": i for i in range(24)}))
doubling = ["x"]
for _ in range(60):
    doubling = [doubling, doubling]
write("doubling", pickle.dumps(doubling))

write("msgpack", msgpack.packb({"zz": 2**64 - 1, (1, 2): -1, "at": [msgpack.Timestamp(1), msgpack.Timestamp(1, 5),
                                msgpack.Timestamp(-1, 5)], "ext": msgpack.ExtType(5, b"a")}))
write("cbor", cbor2.dumps({"zz": 2**70, "aa": [-2**64, 1.5, None], "price": decimal.Decimal("12.50"), "at": utc,
                           "id": uuid.UUID(int=1)}, datetime_as_timestamp=True))
write("bson", bson.BSON.encode({"_id": bson.ObjectId("0123456789abcdef01234567"), "n": 2**60, "at": utc,
                                "price": bson.Decimal128("12.50"), "list": [{"a": None}, 0.1]}))
write("jwt", jwt.encode({"sub": "4711", "exp": 1714564800}, "not a secret").encode())

text = b'{"name": "' + b"na" * 60 + b'"}'
for name, pack in {"gzip": lambda b: gzip.compress(b, mtime=0), "zlib": zlib.compress, "zstd": zstandard.compress,
                   "lz4": lz4.frame.compress, "lz4block": lz4.block.compress, "snappyblock": snappy.compress,
                   "brotli": brotli.compress,
                   "base64": base64.b64encode, "base64lines": base64.encodebytes}.items():
    write(name, pack(text))
for encoding, text in {"gbk": "用户", "shift_jis": "山田", "latin-1": "Zoë", "utf-16-le": "Zoë", "utf-16-be": "Zoë"}.items():
    write(encoding, text.encode(encoding))
