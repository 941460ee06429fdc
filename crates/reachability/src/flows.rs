//! Sets of flows. A flow is a client's address and port with a server's, and stands for both a request and its reply.

use mocklord_core::network::Direction;
use range_set_blaze::RangeSetBlaze;
use serde::{Deserialize, Serialize};

use crate::addresses::{V4, V6};

pub type Set = RangeSetBlaze<u128>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Field {
    Client,
    Server,
    ClientPort,
    /// The server's, with the protocol.
    Port,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Way {
    Request,
    Reply,
}

impl Way {
    pub(crate) fn source(self) -> Field {
        if self == Self::Request { Field::Client } else { Field::Server }
    }

    pub(crate) fn destination(self) -> Field {
        if self == Self::Request { Field::Server } else { Field::Client }
    }

    /// The address that a rule for this direction looks at.
    pub(crate) fn peer(self, direction: Direction) -> Field {
        if direction == Direction::Inbound { self.source() } else { self.destination() }
    }
}

/// Every combination of a value from each field's set. None of the sets is empty.
#[derive(Debug, Clone, PartialEq)]
struct Product([Set; 4]);

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Flows(Vec<Product>);

impl Flows {
    /// Those between addresses of one family.
    pub fn new(clients: &Set, servers: &Set, client_ports: &Set, ports: &Set) -> Self {
        let product = |family: &Set| Product([clients & family, servers & family, client_ports.clone(), ports.clone()]);
        Self([product(&V4), product(&V6)].into_iter().filter(|it| it.0.iter().all(|set| !set.is_empty())).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn add(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    /// Removes and returns those whose fields all lie in these sets.
    pub fn take(&mut self, pattern: &[(Field, Set)]) -> Self {
        let overlaps = |it: &mut Product| pattern.iter().all(|(field, set)| !it.0[*field as usize].is_disjoint(set));
        let mut taken: Vec<Product> = self.0.extract_if(.., overlaps).collect();
        for product in &mut taken {
            for (field, set) in pattern {
                let values = &product.0[*field as usize];
                if !values.is_subset(set) {
                    let inside = values & set;
                    self.0.push(product.with(*field, values - set));
                    product.0[*field as usize] = inside;
                }
            }
        }
        Self(taken)
    }

    /// Removes and returns those that agree in these fields with one of the others.
    pub fn take_like(&mut self, others: &Self, fields: &[Field]) -> Self {
        let mut taken = Self::default();
        for other in &others.0 {
            let pattern: Vec<_> = fields.iter().map(|&field| (field, other.0[field as usize].clone())).collect();
            taken.add(self.take(&pattern));
        }
        taken
    }

    /// The same with other values in one field. There has to be at least one.
    #[must_use]
    pub fn with(&self, field: Field, values: &Set) -> Self {
        Self(self.0.iter().map(|product| product.with(field, values.clone())).collect())
    }

    pub fn values(&self, field: Field) -> Set {
        self.0.iter().flat_map(|product| product.0[field as usize].ranges()).collect()
    }

    /// A part in which every combination of its fields' values occurs.
    pub fn first_product(&self) -> Option<Self> {
        Some(Self(vec![self.0.first()?.clone()]))
    }

    /// The ports, each with all the clients that it has, and with those together that have the same ones.
    pub fn clients_by_ports(&self) -> Vec<(Set, Set)> {
        let mut unsorted = self.values(Field::Port);
        let mut classes: Vec<(Set, Set)> = Vec::new();
        while let Some(port) = unsorted.first() {
            let mut alike = unsorted.clone();
            let mut clients = Set::new();
            for Product([own_clients, _, _, ports]) in &self.0 {
                if ports.contains(port) {
                    alike = alike & ports;
                    clients |= own_clients;
                } else {
                    alike = alike - ports;
                }
            }
            unsorted = unsorted - &alike;
            match classes.iter_mut().find(|(_, others)| *others == clients) {
                Some((ports, _)) => *ports |= alike,
                None => classes.push((alike, clients)),
            }
        }
        classes
    }
}

impl Product {
    fn with(&self, field: Field, values: Set) -> Self {
        let mut product = self.clone();
        product.0[field as usize] = values;
        product
    }
}
