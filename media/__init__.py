"""Images and videos: checking and cleaning them, and the folder or bucket that holds them."""
