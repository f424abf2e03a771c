"""Students' work as course platforms hand it over: folders, zips, notebooks and any encoding."""
