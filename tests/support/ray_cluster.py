"""A Ray cluster on loopback: a head with no CPU and two workers. It prints its address, and ends with its input."""

import sys

from ray.cluster_utils import Cluster

NODE = {"node_ip_address": "127.0.0.1", "object_store_memory": 100 << 20, "num_gpus": 0}

cluster = Cluster()
try:
    cluster.add_node(num_cpus=0, include_dashboard=False, **NODE)
    for _ in range(2):
        cluster.add_node(num_cpus=1, **NODE)
    print(cluster.address, flush=True)
    sys.stdin.read()
finally:
    cluster.shutdown()
