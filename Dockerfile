FROM python:3.11-slim
WORKDIR /src
COPY requirements.txt .
RUN pip install --no-cache-dir -r requirements.txt
COPY . .
RUN pip install --no-cache-dir --no-deps . && useradd --system wrenfeed && install -d -o wrenfeed /data

USER wrenfeed
WORKDIR /data
ENV WRENFEED_HOME=/data WRENFEED_HOST=0.0.0.0 PYTHONUNBUFFERED=1
EXPOSE 8000 8100
ENTRYPOINT ["wrenfeed"]
CMD ["serve"]
