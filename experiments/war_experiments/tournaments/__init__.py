"""The `tournament` function, with its entries, referee, standings and output files."""

import lazy_loader

# Released pickles look for these classes here.
__getattr__, _, _ = lazy_loader.attach(
    __name__, submod_attrs={"results": ["Pairing", "Standing", "Tournament"]}
)
