// The tables of a queue sharing group, and all that is asked of them. docs/sharing-groups.md explains the design.
#pragma once

#include <utility>

namespace psgate::broker::store::group_sql {

inline constexpr int format = 1;

// Each session of a member holds the advisory lock of its epoch, shared, and no member connects again. Whoever gets
// that lock for itself therefore knows that the member can never write again, and may give up what it held.
//
// `changes` names what each transaction has touched. It need not outlast the server, since no member does.
inline constexpr const char* tables = R"(
  CREATE TABLE turnstile (format bigint NOT NULL, inside bigint NOT NULL);
  INSERT INTO turnstile VALUES (1, 0);
  CREATE SEQUENCE epochs;
  CREATE SEQUENCE entry_ids;
  CREATE TABLE members (name text PRIMARY KEY, store text NOT NULL, role text NOT NULL, epoch bigint,
                        seen timestamptz NOT NULL, read_to xid8 NOT NULL);
  CREATE TABLE shared_objects (key text PRIMARY KEY, owner bigint NOT NULL, record bytea NOT NULL);
  CREATE TABLE shared_entries (id bigint PRIMARY KEY, queue text NOT NULL, holder bigint NOT NULL, branch text,
                               backouts bigint NOT NULL, size bigint NOT NULL, checksum bigint NOT NULL,
                               record bytea NOT NULL) WITH (fillfactor = 70);
  CREATE INDEX ON shared_entries (branch) WHERE branch IS NOT NULL;
  CREATE TABLE shared_bodies (id bigint PRIMARY KEY, checksum bigint NOT NULL, record bytea NOT NULL,
                              data bytea NOT NULL);
  CREATE UNLOGGED TABLE changes (xid xid8 NOT NULL DEFAULT pg_current_xact_id(), entries bigint[], objects text[]);
  CREATE INDEX ON changes (xid);

  CREATE FUNCTION lock_of(epoch bigint) RETURNS bigint LANGUAGE sql STABLE
    RETURN 'members'::regclass::oid::int::bigint << 32 | epoch;

  CREATE FUNCTION require_held(held bigint, wanted bigint) RETURNS bigint LANGUAGE plpgsql AS $$ BEGIN
    IF held <> wanted THEN RAISE 'this member has got a shared message that it does not hold'; END IF;
    RETURN 0;
  END $$;

  CREATE FUNCTION cut_off(gone bigint) RETURNS void LANGUAGE plpgsql AS $$ BEGIN
    PERFORM pg_terminate_backend(pid) FROM pg_locks
    WHERE locktype = 'advisory' AND mode = 'ShareLock' AND objsubid = 1
          AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
          AND (classid::int::bigint << 32 | objid::bigint) = lock_of(gone);
  END $$;

  CREATE FUNCTION bury(gone bigint) RETURNS void LANGUAGE plpgsql AS $$ BEGIN
    UPDATE members SET epoch = NULL WHERE epoch = gone;
    UPDATE turnstile SET inside = 0 WHERE inside = gone;
    WITH freed AS (UPDATE shared_entries SET holder = 0, backouts = backouts + 1 WHERE holder = gone RETURNING id),
         dropped AS (DELETE FROM shared_objects WHERE owner = gone RETURNING key)
    INSERT INTO changes (entries, objects)
    VALUES (ARRAY(SELECT id FROM freed), ARRAY(SELECT key FROM dropped) || 'members'::text);
    PERFORM pg_notify(current_schema(), '');
  END $$;

  -- A member that has not been heard itself, as when the server stalls, judges nobody's silence.
  CREATE FUNCTION watch(own bigint, judges_silence boolean) RETURNS void LANGUAGE plpgsql AS $$
  DECLARE other record;
  BEGIN
    FOR other IN SELECT epoch, seen FROM members WHERE epoch <> own LOOP
      IF pg_try_advisory_xact_lock(lock_of(other.epoch)) THEN
        PERFORM bury(other.epoch);
      ELSIF judges_silence AND other.seen < now() - interval '5 s' THEN
        PERFORM cut_off(other.epoch);
      END IF;
    END LOOP;
    DELETE FROM changes WHERE ctid = ANY (ARRAY(
      SELECT ctid FROM changes WHERE xid < (SELECT read_to FROM members WHERE epoch IS NOT NULL ORDER BY 1 LIMIT 1)
      FOR UPDATE SKIP LOCKED));
  END $$;

  -- One who has died inside may still have a commit under way, until it is buried.
  CREATE FUNCTION enter(own bigint) RETURNS void LANGUAGE plpgsql AS $$ BEGIN
    PERFORM pg_advisory_lock(lock_of(0));
    LOOP
      UPDATE turnstile SET inside = own WHERE inside = 0;
      EXIT WHEN FOUND;
      PERFORM pg_sleep(0.01);
    END LOOP;
  END $$;)";

// Statistics say little of tables that fill and empty all the time, and every lookup here is by key.
inline constexpr const char* settings = R"(
  SET jit = off; SET plan_cache_mode = force_generic_plan; SET enable_seqscan = off; SET enable_bitmapscan = off;
  SET enable_hashjoin = off; SET enable_mergejoin = off)";

// For the member's store, whose pipeline adds up what they give.
inline constexpr std::pair<const char*, const char*> writing[] = {
    {"clear shared", R"(
       WITH gone AS (DELETE FROM shared_entries WHERE queue = $1::text AND holder = 0 RETURNING id),
            bodies AS (DELETE FROM shared_bodies WHERE id = ANY (ARRAY(SELECT id FROM gone)))
       INSERT INTO changes (entries) VALUES (ARRAY(SELECT id FROM gone)))"},
    {"put shared object", R"(
       WITH told AS (INSERT INTO changes (objects) VALUES (ARRAY[$1::text]))
       INSERT INTO shared_objects VALUES ($1, $2, $3) ON CONFLICT (key) DO UPDATE SET record = $3)"},
    {"drop shared object", R"(
       WITH told AS (INSERT INTO changes (objects) VALUES (ARRAY[$1::text]))
       DELETE FROM shared_objects WHERE key = $1)"},
    {"put shared", R"(
       WITH put AS MATERIALIZED (
              SELECT nextval('entry_ids') AS id, *
              FROM unnest($1::text[], $2::text[], $3::bigint[], $4::bigint[], $5::bytea[], $6::bigint[], $7::bytea[],
                          $8::bytea[]) AS given (queue, branch, backouts, entry_sum, entry, body_sum, record, data)),
            entries AS (INSERT INTO shared_entries
                        SELECT id, queue, CASE branch WHEN '' THEN 0 ELSE -2 END, nullif(branch, ''), backouts,
                               length(data), entry_sum, entry FROM put),
            bodies AS (INSERT INTO shared_bodies SELECT id, body_sum, record, data FROM put)
       INSERT INTO changes (entries) VALUES (ARRAY(SELECT id FROM put)))"},
    {"remove shared", R"(
       WITH gone AS (DELETE FROM shared_entries WHERE id = ANY ($1::bigint[]) AND holder = $2::bigint RETURNING id),
            bodies AS (DELETE FROM shared_bodies WHERE id = ANY ($1)),
            told AS (INSERT INTO changes (entries) VALUES ($1))
       SELECT require_held(count(*), cardinality($1)) FROM gone)"},
    {"prepare shared", R"(
       WITH held AS (UPDATE shared_entries SET holder = -1, branch = $3::text
                     WHERE id = ANY ($1::bigint[]) AND holder = $2::bigint RETURNING id),
            told AS (INSERT INTO changes (entries) VALUES ($1))
       SELECT require_held(count(*), cardinality($1)) FROM held)"},
    // The entries of holder $2 go, and the others are free.
    {"decide shared", R"(
       WITH gone AS (DELETE FROM shared_entries WHERE branch = $1::text AND holder = $2::bigint RETURNING id),
            bodies AS (DELETE FROM shared_bodies WHERE id = ANY (ARRAY(SELECT id FROM gone))),
            freed AS (UPDATE shared_entries SET holder = 0, branch = NULL, backouts = backouts + (holder = -1)::int
                      WHERE branch = $1 AND holder <> $2 RETURNING id)
       INSERT INTO changes (entries) VALUES (ARRAY(SELECT id FROM gone UNION ALL SELECT id FROM freed)))"},
};

// The rows of "news" and of `everything`: what it is, id, holder, backouts, size, checksum, name and record.
enum class Row { snapshot, object, entry, member };

inline constexpr std::pair<const char*, const char*> exchanging[] = {
    {"release", R"(
       WITH told AS (INSERT INTO changes (entries) VALUES ($1::bigint[]))
       UPDATE shared_entries SET holder = 0, backouts = ($2::bigint[])[array_position($1, id)]
       WHERE id = ANY ($1) AND holder = $3::bigint)"},
    {"claim", R"(
       WITH free AS (SELECT id FROM shared_entries WHERE id = ANY ($1::bigint[]) AND holder = 0
                     ORDER BY array_position($1, id) LIMIT $2::bigint FOR UPDATE SKIP LOCKED),
            got AS (UPDATE shared_entries SET holder = $3::bigint WHERE id = ANY (ARRAY(SELECT id FROM free))
                    RETURNING id, size),
            told AS (INSERT INTO changes (entries) SELECT array_agg(id) FROM got HAVING count(*) > 0)
       SELECT got.id, coalesce(checksum, -1), record, data
       FROM got LEFT JOIN shared_bodies AS body ON body.id = got.id AND size <= 32768)"},
    {"wake", "SELECT pg_notify(current_schema(), '')"},
    // What the transactions have touched that the last snapshot could not see.
    {"news", R"(
       WITH news AS (SELECT entries, objects FROM changes WHERE xid >= pg_snapshot_xmax($1::text::pg_snapshot)
                     UNION ALL
                     SELECT entries, objects FROM changes
                     WHERE xid = ANY (ARRAY(SELECT pg_snapshot_xip($1::text::pg_snapshot))))
       SELECT 0::bigint, 0::bigint, 0::bigint, 0::bigint, 0::bigint, 0::bigint, pg_current_snapshot()::text, ''::bytea
       UNION ALL
       SELECT 1, 0, 0, 0, 0, 0, key, record
       FROM (SELECT DISTINCT unnest(objects) AS key FROM news) AS touched LEFT JOIN shared_objects USING (key)
       UNION ALL
       SELECT 2, id, coalesce(holder, 0), coalesce(backouts, 0), coalesce(size, 0), coalesce(checksum, 0), queue, record
       FROM (SELECT DISTINCT unnest(entries) AS id FROM news) AS touched LEFT JOIN shared_entries USING (id)
       UNION ALL
       SELECT 3, 0, coalesce(epoch, 0), 0, 0, 0, name, convert_to(store, 'UTF8') FROM members
       WHERE EXISTS (SELECT FROM news WHERE 'members' = ANY (objects)))"},
    {"read", "SELECT id, checksum, record, data FROM shared_bodies WHERE id = ANY ($1::bigint[])"},
};

inline constexpr const char* everything = R"(
  SELECT 0::bigint, 0::bigint, 0::bigint, 0::bigint, 0::bigint, 0::bigint, pg_current_snapshot()::text, ''::bytea
  UNION ALL SELECT 1, 0, 0, 0, 0, 0, key, record FROM shared_objects
  UNION ALL SELECT 2, id, holder, backouts, size, checksum, queue, record FROM shared_entries
  UNION ALL SELECT 3, 0, coalesce(epoch, 0), 0, 0, 0, name, convert_to(store, 'UTF8') FROM members)";

// Gives 1 if its last sign of life was recent.
inline constexpr const char* sign_of_life = R"(
  UPDATE members SET seen = clock_timestamp(), read_to = pg_snapshot_xmin($2::text::pg_snapshot)
  FROM (SELECT seen AS last_seen FROM members WHERE epoch = $1) AS last WHERE epoch = $1::bigint
  RETURNING (seen - last_seen < interval '2 s')::int::bigint)";

}  // namespace psgate::broker::store::group_sql
