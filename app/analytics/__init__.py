"""The figures behind the dashboards: each report is a function from a time range to flat rows."""
