"""Settings for property tests: seeded, and with no limit on time."""

from hypothesis import HealthCheck, settings

seeded = settings(derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
