from app.demo.fill import fill_demo


def test_the_demo_opens_with_trends(site):
    host = site.client(fill_demo(site.wrenfeed).partition("Bearer ")[2].partition("'")[0])

    trends = {trend["query"]: trend["kind"] for trend in host.items("/v1/trends")}

    assert trends["#waxwings"] == trends['"power cut"'] == "trending"
