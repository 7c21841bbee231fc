"""Model traffic: the proxy that records it, its stored form, and playing it back."""
