"""Running the linker over a stream of documents: in this process, on local cores or on a cluster."""
