"""The asv suite, and the workloads that it shares with the comparison scripts."""
