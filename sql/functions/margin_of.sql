CREATE OR REPLACE FUNCTION results.margin_of(share double precision, accounts double precision)
RETURNS double precision LANGUAGE sql IMMUTABLE
RETURN 1.959964 * sqrt(share * (1 - share) / accounts + 0.960365 / accounts ^ 2) / (1 + 3.841459 / accounts);

COMMENT ON FUNCTION results.margin_of IS 'Half the width of the 95% Wilson interval of any share of so many accounts, such as `against`. It covers sampling noise alone.';
