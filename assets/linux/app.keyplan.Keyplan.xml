<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-libredb">
    <comment>LibreDB database</comment>
    <icon name="app.keyplan.Keyplan"/>
    <glob pattern="*.libredb"/>
    <magic priority="50">
      <match type="string" offset="0" value="LRDB\x00\x01"/>
    </magic>
  </mime-type>
  <mime-type type="application/x-redis-rdb">
    <comment>Redis snapshot</comment>
    <icon name="app.keyplan.Keyplan"/>
    <glob pattern="*.rdb"/>
    <magic priority="50">
      <match type="string" offset="0" value="REDIS00"/>
      <match type="string" offset="0" value="VALKEY0"/>
    </magic>
  </mime-type>
</mime-info>
