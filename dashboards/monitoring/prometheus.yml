# Every API process gives the figures of the whole instance, so scrape one address: the proxy's, if there is one.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: wrenfeed
    authorization:
      # wrenfeed keys create prometheus --scope analytics > wrenfeed.key
      credentials_file: wrenfeed.key
    static_configs:
      - targets: ["127.0.0.1:8000"]
