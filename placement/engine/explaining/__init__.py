"""Why a request does not fit, and how many more do."""
