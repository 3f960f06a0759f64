"""WARC records, as crawlers write them."""

HTTP = "application/http; msgtype=response"


def record(body, kind="conversion", content_type="text/plain", url="http://example.com/", more=""):
    body = body if isinstance(body, bytes) else body.encode()
    head = (
        f"WARC/1.0\nWARC-Type: {kind}\nWARC-Record-ID: <urn:x:1>\nWARC-Target-URI: {url}\n"
        f"WARC-Date: 2024-02-01T00:00:00Z\nContent-Type: {content_type}\n{more}"
        f"Content-Length: {len(body)}\n\n"
    )
    return head.replace("\n", "\r\n").encode() + body + b"\r\n\r\n"


def response(body, *headers, status="200 OK", content_type="text/html", **options):
    head = "\r\n".join([f"HTTP/1.1 {status}", f"Content-Type: {content_type}", *headers, "", ""])
    return record(head.encode() + body, "response", HTTP, **options)
