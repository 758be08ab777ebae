-- The rest of a PL/pgSQL block that locks `relations`, as `Server::lock` says. The detail of a
-- timeout or a deadlock is the relation's OID.
  started constant timestamptz := clock_timestamp();
  own_timeout constant text := current_setting('lock_timeout');
  it record;
BEGIN
  FOR it IN SELECT oid, pg_class.xmin::text AS version, relkind, relowner
            FROM unnest(relations) WITH ORDINALITY AS given (oid, rank) JOIN pg_class USING (oid)
            -- The statement that needs another role's table locks it.
            WHERE pg_has_role(relowner, 'USAGE') ORDER BY rank
  LOOP
    IF milliseconds IS NOT NULL THEN
      PERFORM set_config('lock_timeout', greatest(1, milliseconds - CASE WHEN is_brisk
                           THEN 1000 * extract(epoch FROM clock_timestamp() - started) ELSE 0 END)::int::text, true);
    END IF;
    IF it.relkind IN ('r', 'p') THEN
      EXECUTE format('LOCK TABLE ONLY %s IN %s MODE', it.oid::regclass, mode);
    ELSIF mode = 'ACCESS EXCLUSIVE' THEN
      -- LOCK TABLE refuses materialized views and sequences, and spreads from a view to every table
      -- under it. This takes the one lock and changes nothing, unless the owner changed meanwhile.
      EXECUTE format('ALTER TABLE ONLY %s OWNER TO %s', it.oid::regclass, it.relowner::regrole);
      IF it.version <> (SELECT xmin::text FROM pg_class WHERE oid = it.oid) THEN
        RAISE lock_not_available USING MESSAGE = format('%s changed while it was being locked', it.oid::regclass);
      END IF;
    END IF;
  END LOOP;
  PERFORM set_config('lock_timeout', own_timeout, true);
EXCEPTION
  WHEN lock_not_available OR deadlock_detected THEN
    RAISE USING ERRCODE = SQLSTATE, MESSAGE = SQLERRM, DETAIL = it.oid;
  WHEN undefined_table OR syntax_error THEN
    RAISE lock_not_available USING MESSAGE = 'a relation was dropped while it was being locked', DETAIL = it.oid;
END
