"""What stands between a `Detector` and its backend. Private."""
