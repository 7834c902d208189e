"""Judges one manifest by some bundle objects, all as JSON files. Written from the WIT alone.

host.py usher.wasm pod.json preset.json...
"""

import sys
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from wasmtime import Engine, Store
from wasmtime.component import Component, Linker


def main(wasm: str, manifest: str, *bundle: str) -> None:
    engine = Engine()
    store = Store(engine)
    instance = Linker(engine).instantiate(store, Component.from_file(engine, wasm))
    interface = instance.get_export_index(store, "usher:policy/engine@0.1.0")

    def call(name: str, *arguments: object) -> Any:
        index = instance.get_export_index(store, name, interface)
        function = index and instance.get_func(store, index)
        if not function:
            sys.exit(f"the component has no {name}")
        return function(store, *arguments)

    for report in call("load", "bundle", "default", [Path(file).read_bytes() for file in bundle]):
        if any(finding.severity == "deny" for finding in report.findings):
            sys.exit(f"{bundle[report.index]}: {report.findings[0].message}")
    options = SimpleNamespace(knowledge="partial", explain=False, fragment=False, facts=[])
    result = call("check", Path(manifest).read_bytes(), "default", options)
    if result.tag == "err":
        sys.exit(result.payload.message)
    # Only a call with live knowledge asks questions. The bindings tell the two cases apart by their type.
    verdict = result.payload
    print(verdict.message or verdict.patch or "")


if __name__ == "__main__":
    main(*sys.argv[1:])
