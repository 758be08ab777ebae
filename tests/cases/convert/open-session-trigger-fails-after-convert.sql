-- Expected: the last INSERT works, as the trigger has no integer in it.
CREATE TABLE parcels (id serial PRIMARY KEY);
CREATE TABLE parcel_log (line text);
CREATE FUNCTION log_parcel() RETURNS trigger LANGUAGE plpgsql
  AS $$ BEGIN INSERT INTO parcel_log VALUES ('new ' || NEW.id); RETURN NULL; END $$;
CREATE TRIGGER logged AFTER INSERT ON parcels FOR EACH ROW EXECUTE FUNCTION log_parcel();
INSERT INTO parcels DEFAULT VALUES;
SELECT object, note FROM snowflake_convert('parcels', 'id', accept => '{*}') WHERE statement IS NULL;
INSERT INTO parcels DEFAULT VALUES;
