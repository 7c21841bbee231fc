"""A Ray cluster on loopback, of two nodes with a CPU each. It prints its address, and ends with its input."""

import sys

from ray.cluster_utils import Cluster

NODE = {"node_ip_address": "127.0.0.1", "object_store_memory": 100 << 20, "num_cpus": 1, "num_gpus": 0}

cluster = Cluster()
try:
    cluster.add_node(include_dashboard=False, **NODE)
    cluster.add_node(**NODE)
    print(cluster.address, flush=True)
    sys.stdin.read()
finally:
    cluster.shutdown()
