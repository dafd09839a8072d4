"""Tweets, and what is done with them: replies, retweets, favorites and deletes."""
