"""Texts and pictures to features. Pretrained models need the extra `encoders`, and are loaded only when used."""

from explorer.encoders.encoding import encode

__all__ = ["encode"]
