"""The HTTP service and the curators' page: a thin layer over `ReelDB`. It needs the extra `serve`."""
