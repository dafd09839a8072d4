"""The demo's accounts and what they say. Every account and place is made up.

In a phrase, `{name}` takes one of the circle's words, `{friend}` a mention, `{link}` a URL and `{n}` a small number.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Circle:
    name: str
    handles: list[str]  # The first is the circle's well-known account.
    bios: list[str]
    hashtags: list[str]
    words: dict[str, list[str]]
    phrases: list[str]


def _circle(name: str, *, handles: str, bios: str, hashtags: str, phrases: str, **words: str) -> Circle:
    return Circle(
        name,
        handles.split(),
        bios.split("|"),
        hashtags.split(),
        {slot: choices.split("|") for slot, choices in words.items()},
        [line.strip() for line in phrases.strip().splitlines()],
    )


BIRDING = _circle(
    "birding",
    handles="daily_wren marsh_watch early_birder hide_and_beak owl_hours "
    "patch_list muddy_scope gull_apologist feeder_cam dawn_chorus",
    bios="One bird a day.|Same pond, every morning.|Usually looking up.|Bad photos of good birds.|Ears first.",
    hashtags="birding patchbirding birds birdsong",
    bird="kingfisher|goldcrest|barn owl|bittern|nuthatch|water rail|treecreeper|kestrel|snipe|bullfinch|dipper",
    flock="starlings|lapwings|fieldfares|goldfinches|geese|long-tailed tits|curlews",
    place="the reservoir|the old quarry|the reed beds|the canal|the north hide|the water meadow|the weir",
    phrases="""
    A {bird} at {place}, close enough that I forgot I owned a camera.
    Waited {n} hours at {place} for a {bird}. It was by the car park.
    Counted the {flock} three times and got three answers. Going with the biggest.
    First {bird} of the year! Only took {n} trips to {place}.
    {friend} was that your {bird} report from {place}? Any sign since?
    Today's rare {bird} was, on closer inspection, a carrier bag.
    How to find a {bird} by ear, with recordings {link}
    The sky over {place} is full of {flock} right now. Go if you can.
    Lent my binoculars to a kid at {place}. One {bird} later I nearly didn't get them back.
    {n} blurry photos of the branch a {bird} was just on. Prints available.
    The path to {place} is flooded again. The {flock} are delighted.
    Thanks {friend} for the tip. The {bird} was exactly where you said, looking smug.
    Nothing at {place} but rain and {flock}. Would still recommend.
    Monthly count is in: {flock} up, volunteers down. Join us {link}
    Heard a {bird} during a work call and lost the thread completely.
    Please keep dogs on a lead near {place}, the {flock} are roosting.
    Field guide: the {bird} is "unmistakable". Me: watch this.
    Sketched a {bird} from life. It has come out as a potato with opinions.
    Walk at {place} this weekend, beginners welcome. {friend} is bringing spare binoculars.
    Something just put up all the {flock} at {place}. Peregrine? 👀
    Year list is {n} ahead of last year, and I still need a {bird}.
    A wren is shouting at a {bird} outside my window. My money is on the wren.
    """,
)

BREAD = _circle(
    "bread",
    handles="the_crumb_report rye_society slow_proof flour_everywhere crust_issues "
    "night_baker second_rise oven_spring wild_yeast_club butter_first",
    bios="Bread news, sliced thin.|Flour, water, salt, waiting.|Home oven, big plans.|Will trade loaves for jam.",
    hashtags="sourdough baking bread homebaking",
    loaf="rye|focaccia|brioche|ciabatta|country loaf|milk bread|seeded loaf|challah|soda bread|baguette",
    flour="spelt|einkorn|wholemeal|semolina|buckwheat|barley flour|emmer",
    extra="walnuts|rosemary|toasted sesame|black olives|caraway|dried figs|roast garlic|cheddar",
    phrases="""
    Put {extra} in the {loaf} and I don't think I can go back.
    Attempt {n} at {loaf}. This one is legally bread.
    Swapped in a third {flour}. Thirstier dough, much better flavour.
    My {loaf} recipe, finally written down, in grams {link}
    {friend} how long do you proof your {loaf}? Mine keeps bursting at the side.
    Forgot the salt in the {loaf}. It looks magnificent and tastes like a wall.
    The starter has had {n} feeds of {flour} and now wants a bigger jar.
    Was going to let the {loaf} cool first. Lasted {n} minutes.
    Left a {loaf} on the neighbour's step and got a bag of {flour} back. The economy works.
    You can hear the {loaf} crackle as it cools. Best sound in the house.
    Side by side: white flour against {flour}, same water, same oven {link}
    Made the {loaf} that {friend} posted, plus {extra}. Gone in a day.
    Kitchen is so cold that the {loaf} is rising next to the router.
    Is {loaf} with {extra} a complete dinner? Asking with my mouth full.
    The mill has {flour} again. I went for one bag and have {n}.
    Day-old {loaf}, fried in butter. That's the whole tip.
    Tried to score a leaf on the {loaf}. The oven made it a crab. 🦀
    Bread swap next week! I'm bringing {loaf}, {friend} has promised something with {extra}.
    Overproofed the {loaf}, pressed some {extra} into it, and said it was meant to be flat.
    {n} minutes longer in the oven than felt safe. That was the secret all along.
    Teaching my dad to make {loaf} by phone. "How sticky is too sticky" for an hour.
    There is {flour} on the cat.
    """,
)

CYCLING = _circle(
    "cycling",
    handles="spoke_weekly granny_gear headwind_again gravel_diary cafe_stop "
    "cargo_bike_life flat_tyre_club lanterne_rouge chain_grease long_way_home",
    bios="Routes, repairs and rides.|Slow uphill, slower down.|Rides for cake.|No car, three bikes.|Mudguards on.",
    hashtags="cycling bikelife commute gravel",
    route="the coast road|the towpath|the ridge loop|the old railway line|the forest track|the valley road",
    part="chain|rear brake|bottom bracket|saddle|front mudguard|freehub|headset|left pedal",
    snack="flapjack|cinnamon bun|cheese toastie|banana|slice of carrot cake|bag of chips",
    km="35|48|52|64|70|85|102|120",
    phrases="""
    {km} km on {route}, with a headwind in both directions somehow.
    Replaced the {part} to fix the creak. The creak was my knee.
    Rode {km} km for a {snack}. No notes.
    {friend} fancy {route} at the weekend? Easy pace, I mean it this time.
    They've resurfaced {route} and it's like riding on a fresh notebook.
    Route file for {route}, {km} km with two water stops {link}
    Puncture number {n} this month. I'm getting quick, at least.
    Overtaken on {route} by someone with a basket and a dog in it.
    Fix your own {part} with three tools and a little patience {link}
    Saved from total collapse at {km} km by {friend} and half a {snack}.
    Tree down across {route}. You can get past if you carry the bike.
    Had {route} all to myself, mist in the fields, not a sound. 🚲
    Went in for a new {part} and test rode a whole bike. Help.
    Passed {n} buses on the way to work and only gloated a little.
    Found last month's {snack} in my saddlebag. Reader, I considered it.
    Repair evening was packed: {n} bikes back on the road and one {part} beyond saving.
    The forecast said dry. I am wringing out my socks beside {route}.
    First {km} km ride since the injury. Slow, sore, very happy.
    Anyone got a spare {part}? {friend} says mine belongs in a museum.
    The council wants views on a protected lane to {route}. Takes {n} minutes {link}
    Took a shortcut off {route}. It added {n} km and a river.
    Cleaned the {part}, so now the rest of the bike looks terrible.
    """,
)

PROGRAMMING = _circle(
    "programming",
    handles="release_notes off_by_one cache_miss rubber_duck_dev merge_conflict "
    "null_island on_call_again tiny_commits query_planner yak_shaver",
    bios="What shipped, and what broke.|Deletes code for a living.|Reads the logs.|Small tools, slowly.",
    hashtags="programming python databases opensource",
    thing="the scheduler|the importer|the search index|the login flow|the billing job|the build|the cache layer",
    cause="a time zone|a missing index|a trailing space|DNS|an expired certificate|a stale lock file|a leap day",
    language="Python|Rust|Go|SQL|TypeScript|Lua|Haskell",
    phrases="""
    {n} hours debugging {thing}. It was {cause}.
    Deleted {n}00 lines from {thing} and every test still passes. Pleased, and a bit worried.
    Wrote up how {cause} took down {thing} {link}
    {friend} do you remember why {thing} sleeps for {n} seconds? The comment just says "sorry".
    Week {n} of learning {language}. The error messages and I are on speaking terms.
    Ran git blame on {thing}, ready to be cross. It was me.
    Made {thing} {n} times faster by not doing the work twice.
    Best code review I've had in ages from {friend}. One question, and half of {thing} went away.
    Spent a day automating a {n} minute task in {language}. Breaks even in about a decade.
    Slides from my talk on testing {thing} {link}
    The flaky test in {thing} was right all along.
    Explained the bug to {friend} and solved it halfway through the sentence. It was {cause}.
    Quiet week on call. I'm not going to say anything about {thing} in case it hears.
    My first patch to a {language} project got merged. It's a typo fix and I'm framing it. 🎉
    Today's estimate for {thing}: {n} days. Today's confidence: decorative.
    Profiled before optimizing, for once. The slow part of {thing} was the logging.
    A short, kind introduction to {language} that I wish I'd had {link}
    The temporary fix in {thing} turns {n} today.
    Resisted rewriting {thing} in {language}. Wrote the docs instead. Growth.
    Restored a backup just to see if we could. We couldn't, thanks to {cause}. Test yours.
    New teammate asked why {thing} works that way and {n} of us went quiet.
    Went for a walk and came back knowing what's wrong with {thing}. Billing the walk.
    """,
)

GARDENING = _circle(
    "gardening",
    handles="plot_twist compost_corner slug_patrol balcony_jungle seed_hoarder "
    "no_dig_diary leaky_can windowsill_farm hedge_fund muddy_knees",
    bios="Allotment news.|Growing food, mostly for slugs.|Too many seedlings.|Four square metres of optimism.",
    hashtags="gardening allotment growyourown compost",
    crop="leeks|tomatoes|broad beans|chillies|radishes|onions|strawberries|peas|squashes|carrots",
    pest="slugs|pigeons|aphids|squirrels|mice|caterpillars",
    spot="the greenhouse|the raised bed|the shady corner|the cold frame|the back fence|the shed",
    phrases="""
    The {pest} have reviewed my {crop}: five stars, will return.
    Ordered {n} kinds of {crop}. I have room for two.
    {friend} want some seed for {crop}? I saved far too much.
    Found my good trowel by {spot}, only {n} months after replacing it.
    What I learned from {n} years of failing at {crop} {link}
    Went out to check {spot} for five minutes. That was {n} hours ago.
    The self-sown {crop} always beat the ones I fuss over. Message received.
    A toad has moved in by {spot}. Head of security, effective immediately. 🐸
    Barrowed {n} loads of compost to {spot}. Who needs a gym.
    Does anything keep {pest} off {crop}? I have tried netting and pleading.
    Planting plan, draft {n}. The {crop} have moved again.
    Labelled the {crop} in washable ink, so it's all a surprise now.
    Seed swap by {spot} this weekend. {friend} is in charge of tea {link}
    Worked out what my home-grown {crop} cost per kilo. We won't discuss it.
    The wind has rearranged {spot}. Not how I'd have done it.
    Turned the heap and it steamed. Told {n} people. None of them cared enough.
    Took the advice from {friend} and left {spot} alone. It has never looked better.
    A simple guide to growing {crop} in pots {link}
    The rain barrel by {spot} is full and I feel rich.
    My plot neighbour looked at my {crop}, said "hm", and walked on.
    A robin supervised the whole time I was clearing {spot}.
    Truce with the {pest}: one row of {crop} for them, one for me. They haven't signed.
    """,
)

ASTRONOMY = _circle(
    "astronomy",
    handles="night_sky_notes cloudy_again red_torch backyard_orbit faint_fuzzies "
    "moon_sketcher dew_heater long_exposure meteor_tally averted_vision",
    bios="What's up tonight.|Small telescope, bright city.|Collects old light.|Waiting for a gap in the clouds.",
    hashtags="astronomy stargazing astrophoto darkskies",
    target="Saturn|Jupiter|the Orion Nebula|Andromeda|the Pleiades|the Double Cluster|Mars|the Ring Nebula",
    gear="eyepiece|tripod|star atlas|finder scope|camera adapter|mount",
    site="the back garden|the hilltop|the roof|the playing field|the beach|the club's field",
    phrases="""
    Showed a neighbour {target} from {site}. They checked the front of the telescope for a sticker.
    New {gear} arrived, so I apologize for the next {n} nights of cloud.
    {n} hours of exposure on {target}, stacked and barely retouched {link}
    {friend} forecast says clear after ten. Shall we try {site}?
    Got everything to {site} except the {gear}.
    Still not over {target}. It's just up there, every time, for free.
    Counted {n} meteors from {site}, and missed the big one while pouring tea.
    How to find {target} with ordinary binoculars {link}
    The air went still for about {n} seconds last night and {target} looked engraved.
    Set up, aligned, focused on {target}. Cloud. Packed up. Clear.
    Borrowed the {gear} from {friend} and now I have an expensive problem.
    A satellite went through my best frame of {target}. Rude.
    The streetlight by {site} is broken and I am telling no one. 🔭
    Pencil sketch of {target}. You see so much more when you have to draw it.
    Open night at {site} next week: {n} telescopes, all ages, wrap up warm {link}
    Running on {n} coffees because {target} was well placed at 3 am.
    Fixed the wobbly {gear} with a rubber band. Precision optics.
    Spent {n} minutes wondering why {target} was so faint. Lens cap.
    The photo of {target} that {friend} took from a city balcony has ended all my excuses.
    Watched the space station cross {site} and waved, as is only polite.
    No telescope last night, just a deckchair, {site} and the whole sky.
    My kid found {target} without help and wants it noted. Noted.
    """,
)

CIRCLES = [BIRDING, BREAD, CYCLING, PROGRAMMING, GARDENING, ASTRONOMY]
