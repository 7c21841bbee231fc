"""Any program as an agent, behind the proxy."""
