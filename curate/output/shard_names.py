"""Shards are named as `datasets` names them."""


def shard_path(config: str, split: str, number: int, n_shards: int) -> str:
    return f"{config}/{split}-{number:05}-of-{n_shards:05}.parquet"
