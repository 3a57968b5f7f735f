"""The default crowd method on every family of answers, beside simple peers that get the same inputs.

pip install -e ".[benchmarks]"
EXPLORER_TEST_DATA=… python -m benchmarks.crowd [PART…], with the parts listed in __main__.py

Times are CPU seconds on one thread. `calibration` writes assets/reliability.png.
"""
