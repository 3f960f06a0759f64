"""Detectors on Spark (`integrations.spark`) and Dask (`integrations.dask`)."""
