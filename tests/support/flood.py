"""Thousands of tweets at once."""


def flood(site, tweet_id, copies):
    """Copy a tweet, with its hashtags and its notifications, far quicker than the API would post it again."""
    site.cypher(
        """
        MATCH (t:Tweet {id: $id}) UNWIND range(1, $copies) AS n
        CREATE (copy:Tweet) SET copy = t {.*, id: t.id + n}
        WITH t, copy, n
        CALL (t, copy) { MATCH (t)-[r:TAGGED]->(h) CREATE (copy)-[:TAGGED {key: r.key, tweet_id: copy.id}]->(h) }
        CALL (t, copy, n) {
          MATCH (told:Notification {actor_id: t.author_id, tweet_id: t.id}) WITH told, told.key + n AS key
          CREATE (again:Notification) SET again = told {.*, key: key, id: told.id + n, tweet_id: copy.id}
        }
        """,
        id=int(tweet_id),
        copies=copies,
    )
    site.advance(1000)
