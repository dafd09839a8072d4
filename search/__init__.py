"""Elasticsearch or OpenSearch."""
