"""The machinery of `tournament`: its entries, its referee, its standings and its files."""
