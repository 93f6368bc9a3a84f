"""Says how large the package is that an artifact takes the place of."""

from builder.formats.manifest import StockRecord
from builder.toolchain.pins import pins
from builder.toolchain.platforms import Platform


def stock_wheel(platform: Platform) -> StockRecord | None:
    sizes = pins().stock_sizes.get(platform.name)
    name = f"the wheel of {_stock_package()}"
    return StockRecord(name=name, bytes=sizes.wheel) if sizes else None


def stock_c_library(platform: Platform) -> StockRecord | None:
    sizes = pins().stock_sizes.get(platform.name)
    name = f"libLiteRt.so, packed as in the wheel of {_stock_package()}"
    return StockRecord(name=name, bytes=sizes.packed_c_library) if sizes else None


def _stock_package() -> str:
    return f"ai-edge-litert {pins().pypi.reference['ai-edge-litert']}"
