"""The standard searches: allocation candidates and the provider list."""
