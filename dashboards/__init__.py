"""The analysts' pages, and the files for teams with their own Prometheus and Grafana."""
