-- A thread's one reason for attention becomes a set. The column `attention` keeps the gravest.
ALTER TABLE threads ADD COLUMN attention_reasons TEXT;
UPDATE threads SET attention_reasons = '["' || attention || '"]',
    state = REPLACE(state, '"attention":"' || attention || '"', '"attention_reasons":["' || attention || '"]')
    WHERE attention IS NOT NULL;

UPDATE thread_minds SET knowledge = '{"writes":[],' || SUBSTR(knowledge, 2);
