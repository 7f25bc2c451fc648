"""Runs code from an outside compiler: in a scratch folder, within limits, and with its heap watched."""
