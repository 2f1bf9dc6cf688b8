"""Why a query does not fit, and what would."""
