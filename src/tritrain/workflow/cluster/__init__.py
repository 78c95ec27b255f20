"""Work on a Dask cluster, which ends with a message whatever happens to the cluster."""
