"""Teaching tools: the browser lesson, the classroom server, the notebooks and single games."""
