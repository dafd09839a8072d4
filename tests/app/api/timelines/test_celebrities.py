"""Authors whose tweets are fanned out on read."""


def test_fan_out_on_read_ends_when_the_threshold_is_put_back(site, ann, bob, cat):
    def cached():
        return site.cache.valkey.one(site.cache.homes.whole(int(bob.id)))

    site.configure(celebrity_followers=1)
    for fan in (bob, cat):
        fan.follow(ann)
    expected = ann.tweet_many(2, "merged")
    site.drain()
    site.run_job("celebrities")
    assert bob.home() == expected
    assert cached().celebrities == [int(ann.id)]

    site.configure(celebrity_followers=10)
    expected = ann.tweet_many(2, "waiting") + expected
    site.run_job("celebrities")
    assert bob.home() == cat.home() == expected
    site.drain()
    assert bob.home() == expected
    expected = ann.tweet_many(2, "pushed") + expected
    site.drain()

    assert (len(cached().entries), cached().celebrities) == (6, [])
    assert bob.home() == cat.home() == expected


def test_merging_many_authors_takes_one_call(site, ann, bob):
    site.configure(celebrity_followers=1)
    stars = [site.user(f"star{number}") for number in range(8)]
    for fan in (ann, bob):
        fan.follow(*stars)
    for star in stars:
        star.tweet(star.username)
    site.drain()
    assert ann.home(count=3) == [star.username for star in reversed(stars)]

    site.valkey.config_resetstat()
    ann.get("/v1/timelines/home")

    # One for the reader's own list, and one for all the others.
    assert site.valkey.info("commandstats")["cmdstat_evalsha"]["calls"] == 2
