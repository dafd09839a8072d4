"""Every subject of the graph, on one connection pool."""

from core.ids import IdSource
from core.paging import Bounds
from core.settings import Settings
from core.time_limits import TimeLimits
from core.users import NOBODY
from graph.acceptance import Acceptances
from graph.audiences import Audiences
from graph.audit import Audit
from graph.bulk import Bulk
from graph.circles import Circles
from graph.communities import Communities
from graph.conversations import Conversations
from graph.counters import Counters
from graph.credentials import Credentials
from graph.database import Database
from graph.deletions import Deletions
from graph.engagement import Engagement
from graph.export import ExportReader
from graph.favorites import Favorites
from graph.hashtags import Hashtags
from graph.identities import Identities
from graph.inbox import Inbox
from graph.instance import Instance
from graph.inventory import Inventory
from graph.leases import Leases
from graph.media import MediaRecords
from graph.members import Members
from graph.notifications import Notifications
from graph.outbox import Outbox
from graph.purge import Purge
from graph.relations import Relations
from graph.standing import Standing
from graph.subscriptions import Subscriptions
from graph.suggestions import Suggestions
from graph.ties import TiesReader
from graph.timelines import Timelines
from graph.traces import Traces
from graph.trend_counts import TrendCounts
from graph.trends import Trends
from graph.tweets import Tweets
from graph.usage import UsageDays
from graph.users import Users
from graph.watermarks import Watermarks


class Graph:
    def __init__(self, settings: Settings, ids: IdSource, limits: TimeLimits) -> None:
        self.db = db = Database(settings, ids, limits)
        self.acceptance = Acceptances(db)
        self.audiences = Audiences(db)
        self.audit = Audit(db)
        self.bulk = Bulk(db)
        self.circles = Circles(db)
        self.communities = Communities(db)
        self.conversations = Conversations(db)
        self.counters = Counters(db)
        self.credentials = Credentials(db)
        self.deletions = Deletions(db)
        self.engagement = Engagement(db)
        self.export = ExportReader(db)
        self.favorites = Favorites(db)
        self.hashtags = Hashtags(db)
        self.identities = Identities(db)
        self.inbox = Inbox(db)
        self.instance = Instance(db)
        self.inventory = Inventory(db)
        self.leases = Leases(db)
        self.media = MediaRecords(db)
        self.members = Members(db)
        self.notifications = Notifications(db)
        self.outbox = Outbox(db)
        self.purge = Purge(db)
        self.relations = Relations(db)
        self.standing = Standing(db)
        self.subscriptions = Subscriptions(db)
        self.suggestions = Suggestions(db)
        self.ties = TiesReader(db)
        self.timelines = Timelines(db)
        self.traces = Traces(db)
        self.trend_counts = TrendCounts(db)
        self.trends = Trends(db)
        self.tweets = Tweets(db)
        self.usage = UsageDays(db)
        self.users = Users(db)
        self.watermarks = Watermarks(db)

    def warm_up(self) -> None:
        """Pay for planning a first read's queries, which Neo4j does after a start and when the graph has grown."""
        self.credentials.valid_tokens([(NOBODY, "")])
        self.users.accounts([NOBODY])
        self.tweets.by_id([0])
        self.ties.all(NOBODY)
        self.outbox.oldest("fanout")
        self.timelines.home_to_cache(NOBODY, 1)
        self.timelines.home(NOBODY, Bounds(), 1)
        self.timelines.authors([NOBODY], Bounds(), 1)
