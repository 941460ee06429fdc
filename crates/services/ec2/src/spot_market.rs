//! Spot prices, which are made up from a type's size and never change, and the account's data feed.

use mocklord_catalog::InstanceType;

use super::instance_type;
use super::prelude::*;
use super::zone::Zone;

/// In dollars an hour.
const PER_VCPU: f64 = 0.004;
const PER_GIB: f64 = 0.002;
const PRODUCTS: [&str; 4] = ["Linux/UNIX", "Red Hat Enterprise Linux", "SUSE Linux", "Windows"];

const FILTERS: Filters<api::SpotPrice> = filters! {
    "availability-zone" => availability_zone,
    "availability-zone-id" => availability_zone_id,
    "instance-type" => instance_type,
    "product-description" => product_description,
    "spot-price" => spot_price,
    "timestamp" => timestamp,
};

pub fn price(facts: &InstanceType) -> String {
    let gib = f64::from(u32::try_from(facts.memory_mib).unwrap_or(u32::MAX)) / 1024.0;
    format!("{:.6}", f64::from(facts.vcpus) * PER_VCPU + gib * PER_GIB)
}

pub fn describe_spot_price_history(
    cx: &Snapshot,
    input: api::DescribeSpotPriceHistoryInput,
) -> Result<api::DescribeSpotPriceHistoryOutput> {
    let mut names = cx.catalog().instance_types(cx.region());
    names.retain(|name| input.instance_types.is_empty() || input.instance_types.contains(name));
    let mut zones = Zone::all(cx);
    zones.retain(|zone| {
        given(&input.availability_zone).is_none_or(|name| zone.name == name)
            && given(&input.availability_zone_id).is_none_or(|id| zone.id == id)
    });
    let asked = Vec::from_iter(input.product_descriptions.iter().map(|it| it.trim_end_matches(" (Amazon VPC)")));
    let products = Vec::from_iter(PRODUCTS.into_iter().filter(|product| asked.is_empty() || asked.contains(product)));
    let prices = names.iter().filter_map(|name| cx.catalog().instance_type(name)).flat_map(|facts| {
        let offering = zones.iter().filter(|zone| instance_type::is_offered(cx, &facts.name, zone));
        let offers = offering.flat_map(|zone| products.iter().map(move |&product| (zone, product)));
        Vec::from_iter(offers.map(|(zone, product)| api::SpotPrice {
            availability_zone: text(&zone.name),
            availability_zone_id: text(&zone.id),
            instance_type: text(&facts.name),
            product_description: Some(product.into()),
            spot_price: Some(price(&facts)),
            timestamp: Some(Timestamp::GENESIS),
        }))
    });
    let paging = Paging::new(input.max_results, input.next_token).default_size(1000);
    let (spot_price_history, next_token) = FILTERS.page(cx, &input.filters, &paging, paging::numbered(prices))?;
    Ok(api::DescribeSpotPriceHistoryOutput { spot_price_history, next_token })
}

/// A region has at most one, under the region's name. Nothing is ever written to its bucket.
#[derive(Debug, Clone)]
pub struct DataFeed {
    id: Id<Self>,
    bucket: String,
    prefix: Option<String>,
}

impl Resource for DataFeed {
    const KIND: &Kind =
        &Kind::new("ec2:spot-datafeed", code::INVALID_SPOT_DATAFEED_NOT_FOUND, "There is no Spot data feed in {}.")
            .without_arn()
            .terraform(&["aws_spot_datafeed_subscription"])
            .holds_no_data();

    id_and_description!(api::SpotDatafeedSubscription);

    fn describe(&self, cx: &Snapshot) -> api::SpotDatafeedSubscription {
        api::SpotDatafeedSubscription {
            bucket: text(&self.bucket),
            prefix: self.prefix.clone(),
            owner_id: cx.owner(),
            state: Some(api::DatafeedSubscriptionState::Active),
            fault: None,
        }
    }
}

pub fn create_spot_datafeed_subscription(
    tx: &mut Tx,
    input: api::CreateSpotDatafeedSubscriptionInput,
) -> Result<api::CreateSpotDatafeedSubscriptionOutput> {
    let bucket = input.bucket;
    admit!(
        tx,
        general_rules::S3_REFERENCE,
        tx.has(known::BUCKET, &bucket),
        code::INVALID_PARAMETER_VALUE,
        [Bucket, known::BUCKET.missing(&bucket)],
        "The bucket {bucket} does not exist."
    );
    let feed = tx.put(DataFeed { id: Id::new(tx.region()), bucket, prefix: input.prefix });
    Ok(api::CreateSpotDatafeedSubscriptionOutput { spot_datafeed_subscription: Some(feed.describe(tx)) })
}

pub fn describe_spot_datafeed_subscription(
    cx: &Snapshot,
    _: api::DescribeSpotDatafeedSubscriptionInput,
) -> Result<api::DescribeSpotDatafeedSubscriptionOutput> {
    Ok(api::DescribeSpotDatafeedSubscriptionOutput {
        spot_datafeed_subscription: Some(cx.get::<DataFeed>(cx.region())?.describe(cx)),
    })
}

pub fn delete_spot_datafeed_subscription(tx: &mut Tx, _: api::DeleteSpotDatafeedSubscriptionInput) -> Result<()> {
    if let Some(feed) = tx.find::<DataFeed>(tx.region()) {
        tx.delete::<DataFeed>(&feed.id)?;
    }
    Ok(())
}
