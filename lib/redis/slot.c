#include "redis/slot.h"

/* CRC-16/XMODEM, a byte at a time: its polynomial is sparse enough to need no table. */
static uint16_t crc16(str bytes)
{
    uint16_t crc = 0;
    for (size_t i = 0; i < bytes.len; i++) {
        unsigned top = (crc >> 8) ^ (unsigned char)bytes.data[i];
        top ^= top >> 4;
        crc = (uint16_t)((crc << 8) ^ (top << 12) ^ (top << 5) ^ top);
    }
    return crc;
}

size_t redis_slot_of_key(str key)
{
    str before;
    str tag;
    str rest;
    bool has_tag = str_cut(key, '{', &before, &rest) && str_cut(rest, '}', &tag, &rest) && tag.len;
    return crc16(has_tag ? tag : key) % SLOT_COUNT;
}
