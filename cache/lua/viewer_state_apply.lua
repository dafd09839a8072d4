-- Apply one numbered change to a viewer's state. ARGV: version, whether it changes whom they follow, then triples of
-- field, bits to set and bits to clear. Changes may come late, twice or never; the state ends up right or absent.
local state, home, reshaped = KEYS[1], KEYS[2], KEYS[3]
local version, reshapes = tonumber(ARGV[1]), ARGV[2] == '1'

local held = tonumber(redis.call('HGET', state, 'version'))
if not held or held < version - 1 then
  -- A fill is under way, or an earlier change is missing.
  redis.call('DEL', state)
elseif held <= version then
  -- An equal version is applied too: Neo4j can show a fill half of a commit.
  for i = 3, #ARGV, 3 do
    local old = tonumber(redis.call('HGET', state, ARGV[i])) or 0
    local new = bit.band(bit.bor(old, tonumber(ARGV[i + 1])), bit.bnot(tonumber(ARGV[i + 2])))
    if new == 0 then redis.call('HDEL', state, ARGV[i]) else redis.call('HSET', state, ARGV[i], new) end
  end
  redis.call('HSET', state, 'version', version)
end

-- The next read rebuilds the home list, which is how a follow is backfilled. The note spares the new list when
-- the outbox repeats this change.
if reshapes and (tonumber(redis.call('GET', reshaped)) or 0) < version then
  redis.call('DEL', home)
  redis.call('SET', reshaped, version, 'EX', 600)
end
