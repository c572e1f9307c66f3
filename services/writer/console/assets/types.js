// The JSON API's messages, as far as the console uses them.

/** @typedef {"read" | "write" | "admin"} Scope */

/**
 * @typedef {object} Caller
 * @property {string} owner
 * @property {Scope[]} scopes
 * @property {string} base_url
 * @property {number} default_ttl_seconds
 */

/**
 * @typedef {object} Link
 * @property {string} code
 * @property {string} short_url
 * @property {string} url
 * @property {string} owner
 * @property {string} external_id
 * @property {string} title
 * @property {string[]} tags
 * @property {string} created_at
 * @property {string | null} starts_at
 * @property {string | null} expires_at
 * @property {boolean} disabled
 * @property {boolean} forward_query
 * @property {string} redirect
 * @property {number} clicks
 * @property {string | null} last_click_at
 */

/** @typedef {Partial<Link> & {alias?: string, ttl_seconds?: number}} LinkFields */
/** @typedef {{query: string, tag: string, owner: string}} LinkFilter */
/** @typedef {{links: Link[], next_cursor: string}} LinkPage */

/** @typedef {{date: string, clicks: number}} DayClicks */
/** @typedef {{name: string, clicks: number}} NamedClicks */

/**
 * @typedef {object} Stats
 * @property {number} clicks
 * @property {number} bot_clicks
 * @property {DayClicks[]} days
 * @property {NamedClicks[]} referrers
 * @property {NamedClicks[]} devices
 * @property {NamedClicks[]} countries
 */

/** @typedef {{owner: string, scopes: string[], name: string, rate_limit: number}} KeyFields */
/** @typedef {KeyFields & {id: string, created_at: string}} Key */

export {};
