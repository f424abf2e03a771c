"""Check the JSON of `war no-edge`, from stdin."""

import json
import sys

found = json.load(sys.stdin)
for row in found["rows"] + found["controls"]:
    print(f"{row['agent']:9} {row['score']:.4f} {row['verdict']}")
assert {row["verdict"] for row in found["rows"]} == {"no_edge"}
assert [row["verdict"] for row in found["controls"]] == ["better", "better"]
assert found["proof"]["holds"]
assert found["proof"]["bound"] <= 0.0001
