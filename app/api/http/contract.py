"""What the server and the application tell each other beyond WSGI, as keys of a request's environment."""

# From the server: an exception to answer with. The application asks no store, as this call runs on the event loop.
REFUSAL = "wrenfeed.refusal"
# From the server: only an upload's head has arrived. The answer 100 admits the body, and any other goes to the client.
HEAD_ONLY = "wrenfeed.head_only"
# From the server: when the request began to wait for a thread, by `time.perf_counter`.
QUEUED_AT = "wrenfeed.queued_at"
# From the application, when it admits an upload: whose share of the spool it takes.
UPLOADER = "wrenfeed.uploader"
