"""Extraction on a Ray cluster.

files (sources.py) -> packets of conversations (packets.py) -> workers (job.py) -> a folder of Parquet (folder.py)
"""
