- name: local
  last_db: 3
  network: tcp
  addr: 127.0.0.1
  port: 6379
  password: "007"
  key_separator: /
  mark_color: '#F7CE33'
  ssh:
    addr: unused.example.com
    login_type: pwd
  sentinel:
    master: mymaster
- name: Shop
  last_db: 0
  type: group
  connections:
    - name: Zürich orders
      last_db: 0
      network: tcp
      addr: sentinel.example.com
      port: 26379
      password: sentinel-secret
      key_separator: ':'
      mark_color: '#F75B52'
      ssl:
        enable: true
        cafile: /etc/ssl/shop.pem
      ssh:
        enable: true
        addr: jump.example.com
        port: 22
        login_type: pkfile
        username: ops
        password: stale
        pk_file: /home/ops/.ssh/id_ed25519
        passphrase: tiny-phrase
      sentinel:
        enable: true
        master: main
        username: app
        password: master-secret
    - name: socket
      last_db: 0
      network: unix
      sock: /run/redis.sock
      addr: 127.0.0.1
      port: 6379
    - name: behind a proxy
      last_db: 0
      addr: 10.0.0.5
      port: 6379
      proxy:
        type: 2
        schema: socks5
        addr: proxy.example.com
        port: 1080
