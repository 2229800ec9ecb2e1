-- +goose Up

-- The daily allowance counts by this code. Elsewhere a code is only shown, and either name of it shows the same.
UPDATE turns SET failure_code = replace(failure_code, 'AITERM_', '')
WHERE failure_code IN ('AITERM_TURN_ERROR', 'AITERM_TURN_RATE_LIMITED');
