"""Pretrained networks that turn texts and pictures into vectors."""
